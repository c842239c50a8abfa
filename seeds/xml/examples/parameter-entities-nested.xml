<!DOCTYPE a [<!ENTITY % inner "<!ENTITY word 'hi'>"><!ENTITY % outer "&#37;inner; <!ELEMENT a ANY>"><!ENTITY % nothing "">%outer;%nothing;]>
<a>&word;</a>
