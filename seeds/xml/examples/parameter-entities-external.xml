<!DOCTYPE a [<!ENTITY % common SYSTEM "common.ent"><!ENTITY % latin PUBLIC "-//Example//Latin" "latin.ent">%common;<!ELEMENT a ANY>]>
<a/>
