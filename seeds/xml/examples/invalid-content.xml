<!DOCTYPE a [<!ELEMENT a (#PCDATA | b | c)*><!ELEMENT b EMPTY><!ELEMENT c (#PCDATA)><!ATTLIST d x CDATA #IMPLIED>]>
<a><b>text</b><c><b/></c><d/><e/></a>
