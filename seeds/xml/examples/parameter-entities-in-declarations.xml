<!DOCTYPE a [<!ENTITY % kids "b | c"><!ENTITY % type "CDATA"><!ENTITY % all "<!ELEMENT a (&#37;kids;)*><!ATTLIST a n &#37;type; #IMPLIED><!ENTITY list '&#37;kids;'>">%all;]>
<a n="&list;"><b/></a>
