<!DOCTYPE a [<!ELEMENT a (b*)><!ELEMENT b (#PCDATA)><!ATTLIST b xml:space (default|preserve) "preserve">]>
<a xml:space="default"> <b>  </b> <b xml:space="default"> </b> <b xml:space="other"/> </a>
