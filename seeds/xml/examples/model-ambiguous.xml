<!DOCTYPE a [<!ELEMENT a ((b, c) | (b, d))><!ELEMENT b (c?, c)><!ELEMENT c (d*, d*)><!ELEMENT d (c | c)*>]>
<a><b><c><d/></c></b><d><c/></d></a>
