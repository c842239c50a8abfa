<!DOCTYPE a [<!ELEMENT a ANY><!ENTITY text "t"><!ENTITY pic SYSTEM "p" NDATA missing><!ATTLIST a one ENTITY "nope" many ENTITIES #IMPLIED>]>
<a one="text" many="text nope pic"><a one="nope"/></a>
