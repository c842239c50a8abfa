<p title="Größe 日本 😀">Café — Привет, 世界 😀 ] é
next line</p>
