<!DOCTYPE a [<!ENTITY a SYSTEM "../../a/../b/./c%20d.xml?x=1"><!ENTITY b SYSTEM "/abs//path/.."><!ENTITY c SYSTEM "//user@example.com:81/c"><!ENTITY d SYSTEM ""><!ENTITY e SYSTEM "?only=query"><!ENTITY f SYSTEM "urn:example:f"><!ENTITY g SYSTEM "a/b/../../c/."><!ENTITY h SYSTEM "file:///h.xml">]>
<a/>
