<!DOCTYPE a [<!ELEMENT a (#PCDATA | b | b | x:c | x:c)*><!ELEMENT a ANY><!ATTLIST a x CDATA "1" x CDATA "2" y (p | p) #IMPLIED><!NOTATION n SYSTEM "a"><!NOTATION n SYSTEM "b"><!ENTITY e "1"><!ENTITY e "2">]>
<a>&e;</a>
