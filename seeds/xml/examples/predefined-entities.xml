<p title="&lt;&gt;&amp;&quot;&apos;" quote='say "hi"'>&lt;tag&gt; &amp; &quot;text&apos;</p>
