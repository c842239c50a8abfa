<!DOCTYPE a [<!ELEMENT a ((b, c)+, (d | (e, b?)*)?, (f, (b | c))*)><!ELEMENT b EMPTY><!ELEMENT c (b, b)?><!ELEMENT d (b* | c?)+><!ELEMENT e ((b+)*)><!ELEMENT f (b? | c* | d)*>]>
<a><b/><c/><e/><b/><e><b/></e><f><b/></f><c><b/><b/></c></a>
