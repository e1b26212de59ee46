"""Which part is likeliest at each I2C address."""

from glovebench.firmware.emulator.discovery.hints import Hints

# Later rows win. A part with a pattern is wired only if the sketch's text has it.
_LIKELY = (
    ("sink", (0x3C, 0x3D, 0x40), ""),  # OLED displays, and a servo driver
    ("lcd", (0x27, 0x3F), ""),
    ("lcd", (*range(0x20, 0x27), *range(0x38, 0x3C), 0x3E), "LiquidCrystal|lcd"),
    ("bno055", (0x28, 0x29), ""),
    ("ads1115", range(0x48, 0x4C), ""),
    ("ads1015", range(0x48, 0x4C), r"Adafruit_ADS1015\s+\w"),
    ("adxl345", (0x53,), ""),
    ("adxl345", (0x1D,), "ADXL"),
    ("lsm9ds1", (0x6A, 0x6B), "LSM9DS1"),
    ("lsm9ds1-magnetometer", (0x1C, 0x1E), "LSM9DS1"),
    ("mpu6050", (0x68, 0x69), ""),
    ("mpu6500", (0x68, 0x69), r"#\s*include\s*.MPU6500"),
    ("mpu9250", (0x68, 0x69), r"#\s*include\s*.\w*MPU_?925\d"),
    ("", (0x68, 0x69), r"#\s*include\s*.\w*(BMI\d|ICM_?\d|ITG_?3|L3G)"),
    ("tca9548", range(0x70, 0x76), ""),
)


def likely_parts(hints: Hints) -> dict[str, str]:
    parts = {
        f"{address:#04x}": part
        for part, addresses, pattern in _LIKELY
        if hints.mentions(pattern)
        for address in addresses
    }
    return {address: part for address, part in parts.items() if part}
