<p xml:lang="en-GB"><q xml:lang="zh-Hant-TW"/><q xml:lang="x-private"/><q xml:lang="es-419"/><q xml:lang=""/><q xml:lang="not a language"/></p>
