<library>
  <member card="1"><email>ann@example.com</email><name>Ann</name><born>1990-02-28</born><country>NZ</country></member>
  <book id="b1"><title>Emma</title></book>
  <loan card="1" item="b1" from="2024-01-05" to="2024-02-05Z" period="P1M"/>
</library>
