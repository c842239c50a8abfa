<a xml:id="top"><b xml:id=" padded "/><b xml:id="top"/><b xml:id="1st"/><b xml:id="é1"/><b xml:id="a:b"/></a>
