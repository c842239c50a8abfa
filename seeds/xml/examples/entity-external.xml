<!DOCTYPE a [<!ENTITY one SYSTEM "chapters/./one.xml"><!ENTITY two PUBLIC "-//Example//Two" "http://example.com/two.xml">]>
<a>&one;&two;</a>
