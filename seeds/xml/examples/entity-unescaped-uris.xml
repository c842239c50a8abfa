<!DOCTYPE a SYSTEM "http://example.com/my files/é.dtd" [<!ENTITY a SYSTEM "my file.xml"><!ENTITY b SYSTEM "C:\docs\b.xml">]>
<a/>
