<!DOCTYPE größe [<!ELEMENT größe (名前|ж·1)*><!ATTLIST größe wért NMTOKEN #IMPLIED ид ID #IMPLIED 列 NMTOKENS #IMPLIED 参照 IDREFS #IMPLIED><!ENTITY ü "u">]>
<größe wért="é-1" ид="ключ" 列="甲 乙" 参照="ключ ключ" xmlns:ñ="urn:n"><名前 ñ:é="&ü;"/><ж·1/><ñ:ж/><?ñandú go?></größe>
