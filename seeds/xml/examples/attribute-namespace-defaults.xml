<!DOCTYPE a [<!ELEMENT a (x:b, x:b)><!ELEMENT x:b EMPTY><!ATTLIST a xmlns CDATA #FIXED "urn:a" xmlns:x CDATA "urn:x"><!ATTLIST x:b x:size CDATA "1" xmlns:y CDATA #REQUIRED xmlns CDATA #REQUIRED x:id ID #IMPLIED>]>
<a><x:b xmlns:y="urn:y" xmlns="urn:b" x:id="b1"/><x:b x:size="2"/></a>
