<!DOCTYPE p [<!ENTITY name "Ann"><!ENTITY hello 'Hello, &name; &#233; &amp; "all"'><!ENTITY nothing "">]>
<p title="&hello;&nothing; &name;">&hello; &hello;&nothing;</p>
