<!DOCTYPE a [<!ELEMENT a (b | c | d)+><!ELEMENT b (c | d)?><!ELEMENT c (d | b)*><!ELEMENT d (b | c)>]>
<a><b/><c><b/><b/></c><d><c/></d></a>
