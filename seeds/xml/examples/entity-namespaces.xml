<!DOCTYPE a [<!ENTITY part "<x:b x:n='1' xml:lang='en'><c xmlns:y='urn:y' y:m='2'/></x:b>"><!ENTITY uri "urn:x">]>
<a xmlns="urn:a" xmlns:x="&uri;">&part;<d xmlns:x="urn:z">&part;</d></a>
