<!DOCTYPE a [<!ELEMENT a EMPTY><!ATTLIST a size (s | m) "xl" token NMTOKEN "a b" ref IDREF "1" id ID #FIXED "i"><!ATTLIST a key ID #IMPLIED third ID #IMPLIED>]>
<a/>
