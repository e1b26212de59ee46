"""Reads an ELF or Intel HEX file into what goes in the chip's flash."""

import io
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from intelhex import IntelHex, IntelHexError

from glovebench.core.errors import InputError
from glovebench.core.store.files import PathLike, about

FLASH_BYTES, RAM_BYTES = 32_768, 2_048
UNO_ROOM_BYTES, PRO_MINI_ROOM_BYTES = 32_256, 30_720  # what their bootloaders leave
_RAM_ADDRESS, _EEPROM_ADDRESS = 0x800000, 0x810000  # how avr-gcc keeps the memories apart
_AVR5 = 5
_LARGEST_FILE = 1 << 25


@dataclass(frozen=True)
class Image:
    """`ram_bytes` is what the variables take, which only an ELF file tells."""

    flash: bytes
    ram_bytes: int | None = None
    boot_address: int = 0  # where it starts, if it is a bootloader

    def as_hex(self) -> bytes:
        memory, text = IntelHex(), io.StringIO()
        memory.frombytes(self.flash)
        memory.write_hex_file(text)
        return text.getvalue().encode()


def load_image(path: PathLike) -> Image:
    """simavr's own loader takes junk, and crashes on some of it."""
    with about(path):
        with Path(path).open("rb") as file:
            data = file.read(_LARGEST_FILE)
        try:
            image = _from_elf(data) if data.startswith(b"\x7fELF") else _from_hex(data)
        except (ELFError, IntelHexError, ValueError, OverflowError):
            raise InputError("is not a whole ELF or Intel HEX file") from None
        # A program starts with a JMP or an RJMP over its interrupt vectors.
        first = int.from_bytes(image.flash[:2], "little")
        if first & 0xFE0E != 0x940C and first >> 12 != 0xC:
            raise InputError("holds no AVR program at address 0")
        if len(image.flash) > UNO_ROOM_BYTES:
            raise InputError(
                f"reaches past the {UNO_ROOM_BYTES} bytes that a bootloader leaves free: make it "
                "smaller, or if the IDE exported it, take the file without with_bootloader"
            )
    return image


def _too_large() -> InputError:
    return InputError(f"does not fit the ATmega328P's {FLASH_BYTES} bytes of flash")


def _from_hex(data: bytes) -> Image:
    memory = IntelHex(io.StringIO(data.decode("utf-8-sig").strip()))
    if (memory.maxaddr() or 0) >= FLASH_BYTES:
        raise _too_large()
    return Image(memory.tobinstr(start=0) if len(memory) else b"")


def _from_elf(data: bytes) -> Image:
    elf = ELFFile(io.BytesIO(data))
    if elf["e_machine"] != "EM_AVR":
        raise InputError(f"is a program for {elf.get_machine_arch()}, not for an AVR")
    note = elf.get_section_by_name(".note.gnu.avr.deviceinfo")
    other_chip = note and not any(chip in note.data() for chip in (b"atmega328", b"atmega168"))
    if elf["e_flags"] & 0x7F != _AVR5 or other_chip:
        raise InputError("was built for another chip than the ATmega328P")
    flash, ram_bytes = bytearray(), 0
    for segment in elf.iter_segments("PT_LOAD"):
        address, size = segment["p_paddr"], segment["p_filesz"]
        if _RAM_ADDRESS <= segment["p_vaddr"] < _EEPROM_ADDRESS:
            ram_bytes += segment["p_memsz"]
        if size and address < _RAM_ADDRESS:
            if address + size > FLASH_BYTES:
                raise _too_large()
            flash = flash.ljust(address + size, b"\xff")
            flash[address : address + size] = segment.data()
    return Image(bytes(flash), ram_bytes)
