<!DOCTYPE a [<!ELEMENT a (b, (c | x:d)+, (b, c)?, e*)><!ELEMENT b EMPTY><!ELEMENT c (b)>]>
<a xmlns:x="urn:x"><c/> <b/>text<x:d/><![CDATA[x]]><!-- c --><?pi?></a>
