"""Builds an ESP32 or ESP8266 sketch for this computer, against our stand-in for its core."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from glovebench.core.store.files import content_digest
from glovebench.firmware.build.arduino import Target, compile_sketch, installed_avr_core
from glovebench.firmware.build.avr import lacks_library
from glovebench.firmware.build.sketch import Sketch
from glovebench.firmware.build.toolchain import EMULATOR, ToolchainError, built, content_of, run
from glovebench.firmware.processors import Processor

_NATIVE = EMULATOR / "native"
# Taken from the installed AVR core, on the user's machine.
_PORTABLE = (
    "binary.h Client.h IPAddress.cpp IPAddress.h Print.cpp Print.h Printable.h Server.h "
    "Stream.cpp Stream.h Udp.h WCharacter.h WString.cpp WString.h"
)
# The names by which sketches include each of our headers.
_ALSO_NAMED = {
    "Arduino.h": "avr/pgmspace.h esp_task_wdt.h esp_timer.h esp_log.h esp_err.h esp_sleep.h "
    "esp_attr.h esp_idf_version.h esp_arduino_version.h sdkconfig.h esp32-hal.h esp32-hal-adc.h "
    "esp32-hal-ledc.h esp32-hal-log.h esp32-hal-cpu.h analogWrite.h freertos/task.h "
    "freertos/timers.h freertos/event_groups.h freertos/queue.h freertos/semphr.h soc/soc.h "
    "soc/rtc_cntl_reg.h wiring_private.h",
    "BLEDevice.h": "BLEServer.h BLEUtils.h BLE2901.h BLE2902.h BLECharacteristic.h BLEService.h "
    "BLEAdvertising.h BLEUUID.h BLEDescriptor.h BLEScan.h BLEAdvertisedDevice.h esp_bt.h "
    "esp_bt_main.h esp_bt_device.h",
    "WiFi.h": "ESP8266WiFi.h WiFiClient.h WiFiServer.h WiFiAP.h WiFiClientSecure.h WiFiMulti.h "
    "ESP8266WiFiMulti.h ESPmDNS.h ESP8266mDNS.h esp_wifi.h",
    "WiFiUdp.h": "WiFiUDP.h",
    "HTTPClient.h": "ESP8266HTTPClient.h",
    "WebServer.h": "ESP8266WebServer.h",
    "WebSocketsServer.h": "WebSocketsClient.h",
    "esp_now.h": "espnow.h",
}
_OF_THE_CORE = re.compile(
    r"^(esp|nvs|mbedtls/|driver/|soc/|hal/|rom/|lwip/|freertos/|xtensa/|avr/|BLE|HID|USB|ArduinoOTA"
    r"|(FS|SPIFFS|LittleFS|FFat|SD|SD_MMC|Update|AsyncUDP|DNSServer|I2S)\.h)"
)
# What would reach beyond the process, to this computer's network, files or programs.
_OUTSIDE = re.compile(
    r"(socket|connect|getaddrinfo|gethostbyname|system|popen|v?fork|posix_spawnp?|exec(?!v$)\w+"
    r"|f?open(at)?(64)?|freopen|creat|remove|unlink|rename|mkdir|rmdir|dlopen|syscall|kill"
    r"|pthread_create|.*basic_(filebuf|[io]?fstream).*)"
)


def _lacks(header: str) -> str:
    if _OF_THE_CORE.search(header):
        return f"native:// does not provide {header}"
    return lacks_library(header)


def build_for_native(sketch: Sketch, processor: Processor) -> Path:
    """The program, which runs only as `board.py` starts it."""
    more = ",".join(
        f"{name}={processor.pin_names[name]}"
        for name in processor.rare_names
        if re.search(rf"\b{name}\b", sketch.code)
        and not re.search(rf"#\s*define\s+{name}\b|\b{name}\s*=[^=]", sketch.code)
    )
    platform = _platform(processor.name, installed_avr_core() / "cores" / "arduino")
    flags = (f"-DGB_MORE_PINS={more}",) if more else ()
    target = Target(f"glovebench:{processor.name}:native", platform, _lacks, flags, is_ours=True)
    program = compile_sketch(sketch, target)
    if outside := _calls_outside(program):
        raise ToolchainError(
            f"{sketch.files[0].name}: native:// does not provide {outside}, "
            "which would reach this computer's own network, files or programs"
        )
    return program


@cache
def _calls_outside(program: Path) -> str:
    with program.open("rb") as file:
        tables = (
            e
            for e in ELFFile(file).iter_sections("SHT_DYNSYM")
            if isinstance(e, SymbolTableSection)
        )
        symbols = (symbol for table in tables for symbol in table.iter_symbols())
        return ", ".join(sorted(each.name for each in symbols if _OUTSIDE.fullmatch(each.name)))


@cache
def _platform(chip: str, avr_core: Path) -> Path:
    portable = [avr_core / name for name in _PORTABLE.split()]
    ours = content_of(_NATIVE, EMULATOR / "circuit"), content_digest([Path(__file__), *portable])
    inner = Path("hardware", "glovebench", chip)
    key = chip, ours, run("c++", "--version")
    return built("core", key, lambda top: _make_platform(top / inner, portable)) / inner


def _make_platform(folder: Path, portable: list[Path]) -> None:
    chip, core = folder.name.upper(), folder / "cores" / "native"
    shutil.copytree(_NATIVE / "core", core)
    for each in portable:
        with_more = r'\g<0>\npublic:\n#include "more/\1.h"\nprivate:'
        text = re.sub(
            r"class (Print|String|IPAddress)\b[^;{]*\{",
            with_more,
            each.read_text("utf-8", "replace"),
            count=1,
        )
        text = text.replace("#include <avr/pgmspace.h>", "#include <pgmspace.h>")
        if each.suffix == ".h" and "more/" in text:
            text = f"#include <stdarg.h>\n#include <stdio.h>\n{text}"
        ((core if each.suffix == ".h" else folder) / each.name).write_text(text, "utf-8")
    for header, names in _ALSO_NAMED.items():
        for name in names.split():
            (core / name).parent.mkdir(exist_ok=True)
            (core / name).write_text(f"#include <{header}>\n")
    defines = f"-D{chip} -DARDUINO_ARCH_{chip}"
    recipes = (_NATIVE / "platform.txt").read_text()
    (folder / "platform.txt").write_text(recipes)
    (folder / "boards.txt").write_text(
        f"native.name={chip}\nnative.build.core=native\nnative.build.board=NATIVE\n"
        f"native.build.defines={defines}\n"
    )
    listed = " ".join(re.findall(r"^(?:cpp\.)?flags=(.*)", recipes, re.M))
    cpp = partial(run, "c++", *listed.split(), *defines.split(), f"-I{core}")
    main = "-c", _NATIVE / "main.cpp", f"-I{folder}", "-O1", "-fno-sanitize-coverage=trace-pc"
    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(cpp, *main, "-o", folder / "main.o"),
            pool.submit(cpp, "-x", "c++-header", core / "Arduino.h", "-o", folder / "Arduino.gch"),
            pool.submit(run, "cc", "-c", "-O2", _NATIVE / "runtime.c", "-o", folder / "runtime.o"),
        ]
    for job in jobs:
        job.result()
    (folder / "Arduino.gch").rename(core / "Arduino.h.gch")
