<x:a xmlns:x="urn:x" xmlns:y="urn:y" x:id="1" y:id="2" id="3"><y:b xmlns:x="urn:other" x:c="4"/><x:d xmlns:x="urn:x" xmlns:xml="http://www.w3.org/XML/1998/namespace"/></x:a>
