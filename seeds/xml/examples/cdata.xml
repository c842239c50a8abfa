<script><![CDATA[if (a < b && c[d[0]]) { é = "😀"; }]]><![CDATA[]]><![CDATA[]]]]><![CDATA[>]]> text <![CDATA[ ]]></script>
