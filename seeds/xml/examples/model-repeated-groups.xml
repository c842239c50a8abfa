<!DOCTYPE a [<!ELEMENT a (((b)?)+, ((c)*)?, ((d)+)+, ((e)?)?)><!ELEMENT b (c)+><!ELEMENT c (d*)><!ELEMENT d EMPTY><!ELEMENT e (b, (c, d))>]>
<a><b><c/></b><c/><d/><d/></a>
