<?xml version='1.0' encoding='utf-8' standalone='yes' ?>
<!DOCTYPE a [<!ELEMENT a (b)><!ELEMENT b EMPTY><!ATTLIST b x NMTOKEN " one ">]>
<a> <b/> </a>
