<library><event kind="fair"><start>2024-05-01T10:00:00+12:00</start></event><event kind="talk"><x:room xmlns:x="urn:x">2</x:room><speaker>Ann</speaker></event></library>
