<!DOCTYPE x:a [<!ELEMENT x:a (x:b+, c)><!ELEMENT x:b (#PCDATA | x:b | c | y:d)*><!ELEMENT c EMPTY><!ATTLIST x:a xmlns:x CDATA #FIXED "urn:x" x:n CDATA #REQUIRED>]>
<x:a xmlns:x="urn:x" x:n="1"><x:b>t<x:b/><c/><x:e/></x:b><c/></x:a>
