<!DOCTYPE a [<!ELEMENT a EMPTY><!ATTLIST a need CDATA #REQUIRED x:need CDATA #REQUIRED size (s | m) #IMPLIED version CDATA #FIXED "1" token NMTOKEN #IMPLIED tokens NMTOKENS #IMPLIED>]>
<a xmlns:y="urn:y" y:need="1" size="xl" version="2" token="a b" tokens="a ?" other="1"/>
