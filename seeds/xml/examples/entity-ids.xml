<!DOCTYPE a [<!ELEMENT a ANY><!ATTLIST a id ID #IMPLIED ref IDREF #IMPLIED><!ENTITY e "<a id='x' ref='x'/>">]>
<a ref="x">&e;&e;</a>
