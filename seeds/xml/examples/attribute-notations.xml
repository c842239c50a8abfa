<!DOCTYPE a [<!ELEMENT a (#PCDATA)><!NOTATION tex PUBLIC "-//Example//TeX"><!NOTATION svg PUBLIC "svg" "viewer"><!NOTATION txt SYSTEM 'text'><!ATTLIST a format NOTATION (tex | svg | txt) "tex">]>
<a format="svg">x</a>
