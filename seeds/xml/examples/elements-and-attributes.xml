<?xml version="1.0"?>
<order id="7" state='open'>
  <item count = "2">Pen</item >
  <item count="1">Ink</item>
  <paid />
</order>
