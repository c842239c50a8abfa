<!DOCTYPE a [<!ELEMENT a (b*)><!ELEMENT b EMPTY>
<!ATTLIST b need CDATA #REQUIRED may CDATA #IMPLIED unit CDATA "cm" version CDATA #FIXED '1.0'>
<!ATTLIST b c CDATA "3" d CDATA "4" e CDATA "5" f CDATA 'a "b"'>]>
<a><b need="1"/><b need="2" may="x" unit="mm" version="1.0"/></a>
