<library name="Town" version="1.0" open="false">
  <book id="b1" lang="en" tags="old classic"><title> Emma </title><author>Jane Austen</author><year>1815</year><price currency="GBP">9.99</price><isbn>0-14-143958-0</isbn><genre>fiction</genre><pages>474</pages></book>
  <book><title>Odes</title><genre/><pages>unknown</pages></book>
</library>
