<!DOCTYPE a [<!ELEMENT a EMPTY><!NOTATION n SYSTEM "n"><!ATTLIST a format NOTATION (n | m | m) "z" kind NOTATION (n) #IMPLIED><!ATTLIST b f NOTATION (n) #IMPLIED>]>
<a format="m" kind="other"/>
