<?xml version="1.0"?>
<!DOCTYPE a [<!ATTLIST a c NMTOKENS #IMPLIED>]>
<a b="x
y	z" c="
 p
">
	<b>one
twothree</b><!-- a
b --><![CDATA[
]]>
</a>
