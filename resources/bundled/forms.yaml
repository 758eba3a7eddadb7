# The exemplars that `mimicap caption` chooses from when it is given none. Only their grammar matters.

plain:
  - a farmer is sleeping
  - a baker is slicing a loaf
  - a baker is slicing bread
  - a goat is standing on a roof
  - a tailor is sewing a button on a coat
  - sailors are waving
  - two sailors are painting a boat
  - a flock of geese are flying
  - a tired doctor is reading a letter

varied:
  - there is a heron standing in the river
  - there are three lamps hanging over the table
  - an old clock ticks in the hall
  - a pilot checks the map and starts the engine
  - a nurse in a white coat carries a tray
  - a gardener with a straw hat is watering the roses
  - a painting of a ship sailing through a storm
  - a teacher explains how to solve a puzzle
  - a thief is trying to open a window
  - a letter is being written by a clerk
  - the bridge is covered with snow
  - in a quiet library a student is reading a book
  - a waiter pours the wine while a guest reads the menu
  - a shepherd and a dog are walking along a ridge
  - a fox jumps over a fence and runs into the woods
  - two hikers carrying heavy packs climb a hill
  - a king who is wearing a crown sits on a throne
  - a potter is shaping a bowl and humming a tune
  - a clerk is slowly counting the coins
  - this is a map of an island
  - someone is ringing a bell in a tower
  - the crew of a ship waits for the tide
  - a cook uses a spoon to stir the soup
  - bees gather around the open flowers
  - a guide gives the visitors a tour of the castle
  - the leaves fall as the wind blows
  - a small red boat drifts across a calm lake
  - a judge is listening to a witness in a crowded court
  - a carpenter measuring a plank in a workshop
  - several lanterns are swinging from a branch
