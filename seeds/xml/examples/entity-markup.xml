<!DOCTYPE a [<!ENTITY sign "<b id='s'>Ann<!-- c --><?pi x?><![CDATA[<]]></b> text"><!ENTITY both "&sign;<c>&sign;</c>">]>
<a>&sign;&both;&both; end</a>
