<library xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><note>Closed <b>today</b><br/>and <i>maybe <b>later</b></i>.</note><note xsi:nil="true"/></library>
