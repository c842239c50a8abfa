<!DOCTYPE a [<!ENTITY lt "&#38;#60;"><!ENTITY amp "&#38;#38;"><!ENTITY gt ">"><!ENTITY quot "&#34;"><!ENTITY apos "&#38;#x27;"><!ENTITY twice "&#38;#x41;&#38;#66;&#37; &#9;"><!ENTITY both "'&#34;">]>
<a b="&twice;&both;&lt;">&twice;&lt;&amp;</a>
