<!DOCTYPE a [<!ELEMENT a (b, b, c)><!ELEMENT b EMPTY><!ELEMENT c (#PCDATA)><!ENTITY two "<b/> <b/>"><!ENTITY word "hi">]>
<a>&two;<c>&word;</c></a>
