<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="a" type="Missing"/><xs:simpleType name="t"><xs:restriction base="t"/></xs:simpleType></xs:schema>
