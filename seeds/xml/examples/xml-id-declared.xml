<!DOCTYPE a [<!ELEMENT a EMPTY><!ATTLIST a xml:id CDATA #IMPLIED xml:base CDATA #IMPLIED xml:lang NMTOKEN "en">]>
<a xml:id="top" xml:base="http://example.com/docs/"/>
