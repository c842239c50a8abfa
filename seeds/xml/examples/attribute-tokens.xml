<!DOCTYPE a [<!ELEMENT a EMPTY><!ENTITY gap "  x  "><!ATTLIST a one NMTOKEN "1.0" many NMTOKENS " a  b " size ( small | 2x | large ) "small" more NMTOKENS #IMPLIED>]>
<a one=" -a:b " many="  c
 d&#32; &gap; é " size="2x" more=" p  q "/>
