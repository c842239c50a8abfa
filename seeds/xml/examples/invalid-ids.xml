<!DOCTYPE a [<!ELEMENT a ANY><!ATTLIST a id ID #IMPLIED key ID "k" ref IDREF #IMPLIED refs IDREFS #IMPLIED>]>
<a id="x" ref="missing"><a id="x" refs="x lost"/><a id="1" ref="a b" refs="1 ?"/></a>
