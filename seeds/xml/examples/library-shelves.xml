<library><shelf code="top" holds="b1 b2"><book id="b1"><title>A</title></book><shelf><book id="b2"><title>B</title></book></shelf></shelf></library>
