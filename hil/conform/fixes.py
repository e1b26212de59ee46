"""The likeliest fix for a failure of each check."""

_COMPARE = "keep times in uint32_t, and compare a difference, as in millis() - last >= period"
_PACE = "add the period to the last due time, rather than calling delay() or adding it to now"
_BLOCKS = "look for delay() or a blocking read in loop(), and for prints that fill the UART"
_BUDGET = "raise the baud rate, or lower the rate, or send fewer bytes"
_ORDER = "check the order of the select pins, of the analog pins, and of the IMU's words"

FIXES = {
    "R1": "send each frame with one Serial.write, and remove every print from that port. If it is "
    "meant to print text, pass --layout",
    "R2": "put the version in the header's top four bits, and leave bits 2 and 3 clear",
    "R3": "start the CRC from 0xFFFF, run it over bytes 2 to 33, and send its high byte first",
    "R4": "begin streaming at power-up, without waiting for a start command",
    "R5": "wake the IMU, read each word high byte first, and set the range that the hello gives",
    "R6": "add 1 to the sequence for each sample, and not for a hello",
    "R7": "keep the sequence in a uint8_t, and let it overflow",
    "R8": "stamp frames with micros(), and check that the build's clock is the board's",
    "R9": "compare a signed difference, as in (int32_t)(due - now) <= 0",
    "R10": _PACE,
    "R11": _BLOCKS,
    "R12": _BUDGET,
    "R13": "send a hello once a second, whether or not it is streaming",
    "R14": "give ranges in g and deg/s, and not as the chip's register codes",
    "R15": "pass each received byte to glove_parse, and answer every command with a hello",
    "R16": "on stop, clear streaming before answering, and go on sending hellos",
    "R17": "on start, keep the sequence, and make the next sample due now",
    "R18": "work the period out anew, in microseconds, when the rate is set",
    "R19": "refuse 0, and any rate above the highest in the hello",
    "R20": "answer a command that is not listed as unknown",
    "R21": "check each command's sync bytes and CRC before obeying it",
    "R22": "take command bytes one at a time as they come, and never wait for the rest",
    "R23": "start the counters and the rate afresh at power-up, and keep none of them in EEPROM",
    "R24": f"if doctor finds the IMU missing, mend that first; else {_ORDER}",
    "R25": "read IMU words as int16_t, and send analog counts as they are",
    "R26": "make analog pins INPUT, without a pull-up, and set the ranges that the hello gives",
    "R27": "wait about 60 microseconds after selecting a MUX input, before reading it",
    "R28": "check every I2C result, flag the samples, and start the IMU again each second",
    "R29": "call Wire.setWireTimeout, and treat a time-out as a missing IMU",
    "R30": "use one constant for Serial.begin and for the hello",
    "R31": "after waking the IMU, wait 70 ms before reading it, or flag the samples until then",
    "R32": "after an I2C time-out, end Wire, pulse SCL nine times, and begin it again",
    "T1": "print every field on every line, or correct the layout",
    "T2": "check for signed values printed as unsigned, or correct the layout's low and high",
    "T3": f"{_PACE}, or correct the layout's rate",
    "T4": _BLOCKS,
    "T5": _BUDGET,
    "T6": "do not wait at power-up for something that happens only once",
    "T7": f"{_ORDER}, or correct the layout's names",
    "T8": "give Serial.begin and the layout the same baud rate",
    "P1": "send each frame with one write and no padding, or correct the layout's fields",
    "P2": "check which bytes the checksum covers, and its byte order",
    "P3": "add 1 to the counter for each frame",
    "E1": _COMPARE,
    "E2": _COMPARE,
    "E3": _COMPARE.replace("millis", "micros"),
    "E4": 'put text in F("..."), shrink large arrays, and avoid recursion',
    "E5": "free what is allocated, and empty any String that is added to on every loop",
}
