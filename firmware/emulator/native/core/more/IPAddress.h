// Members that the ESP32's IPAddress has and the AVR's lacks. build.py includes this in the class.
String toString() const {
  return String((*this)[0]) + '.' + (*this)[1] + '.' + (*this)[2] + '.' + (*this)[3];
}
