// A glove that recognises for itself, by thresholds, and prints words.
const int thumbPin = A0, indexPin = A1, middlePin = A2;
const int BENT_ABOVE = 275;

void setup() { Serial.begin(9600); }

void loop() {
  bool thumb = analogRead(thumbPin) > BENT_ABOVE;
  bool index = analogRead(indexPin) > BENT_ABOVE;
  bool middle = analogRead(middlePin) > BENT_ABOVE;
  if (thumb && index && middle) say("yes");
  if (thumb && !index && middle) say("one");
  if (thumb && !index && !middle) say("two");
  delay(500);
}

void say(const char *word) {
  Serial.print("Sign: ");
  Serial.println(word);
}
