<!DOCTYPE p [<!ELEMENT p ( #PCDATA | b | i | br )*><!ELEMENT b (#PCDATA)*><!ELEMENT i ANY><!ELEMENT br EMPTY>]>
<p>a <b>b</b> <i>c<br/></i><![CDATA[d]]></p>
