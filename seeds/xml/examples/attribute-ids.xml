<!DOCTYPE a [<!ELEMENT a (b*)><!ELEMENT b EMPTY><!ATTLIST b id ID #REQUIRED next IDREF #IMPLIED all IDREFS #IMPLIED>]>
<a><b id="one" next="two"/><b id=" two " all=" one  two "/><b id="_3.x-y" next="two"/></a>
