<!DOCTYPE a [
<!ENTITY % model "<!ELEMENT a (#PCDATA)>">
<!ENTITY % attributes '<!ATTLIST a n CDATA "1"><!-- c --><?pi?>'>
%model; %attributes;
]>
<a>text</a>
